@echo off
rem Installs, upgrades or removes memeveil on Windows. It gets uv, which gets Python, which does the rest.
setlocal
set "RESULT=1"
rem uv does not start on Windows 8.1 or older, whose version is 6.x.
ver >"%TEMP%\memeveil-version.txt"
"%SystemRoot%\System32\find.exe" " 6." <"%TEMP%\memeveil-version.txt" >nul
set "IS_NEW=%ERRORLEVEL%"
del "%TEMP%\memeveil-version.txt"
if "%IS_NEW%"=="0" goto old
if not exist "%~dp0install.py" goto packed

set "TOOLS=%TEMP%\memeveil-%RANDOM%%RANDOM%"
set "UV_UNMANAGED_INSTALL=%TOOLS%\bin"
set "UV_PYTHON_INSTALL_DIR=%TOOLS%\python"
set "PATH=%PATH%;%TOOLS%\bin"
where /q uv
if errorlevel 1 powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
where /q uv
if errorlevel 1 goto offline
uv run --no-project --python ">=3.11" "%~dp0install.py" %*
set "RESULT=%ERRORLEVEL%"
rmdir /s /q "%TOOLS%" 2>nul
goto end

:old
echo memeveil needs Windows 10 or later. Update the system first.
goto end
:packed
echo Extract the whole zip file first, then run install.cmd in the extracted folder.
goto end
:offline
echo Could not get uv. Check the network, then run this again.
:end
pause
exit /b %RESULT%
