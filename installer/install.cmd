@echo off
rem Installs, upgrades or removes memeveil on Windows. It gets uv, which gets Python, which does the rest.
setlocal
set "TOOLS=%TEMP%\memeveil-%RANDOM%%RANDOM%"
set "UV_UNMANAGED_INSTALL=%TOOLS%\bin"
set "UV_PYTHON_INSTALL_DIR=%TOOLS%\python"
set "PATH=%PATH%;%TOOLS%\bin"
where /q uv || powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
uv run --no-project --python ">=3.11" "%~dp0install.py" %*
set "RESULT=%ERRORLEVEL%"
rmdir /s /q "%TOOLS%" 2>nul
pause
exit /b %RESULT%
