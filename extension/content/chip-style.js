// The look of the controls. It is a string because a file would have to be readable by every page.

const CHIP_STYLE = `
  .chip, .toast {
    --ink: #1b1d24; --muted: #555b68; --paper: #fff; --line: #c9ccd6; --accent: #4b46c9; --warning: #8a5a00;
    box-sizing: border-box; width: max-content; color: var(--ink); background: var(--paper);
    font: 13px/18px system-ui, sans-serif; direction: ltr; text-align: center; user-select: none;
    border: 1px solid var(--line); border-radius: 12px; box-shadow: 0 1px 6px rgb(0 0 0 / 28%);
  }
  @media (prefers-color-scheme: dark) {
    .chip, .toast {
      --ink: #eceef4; --muted: #b0b5c3; --paper: #22242c; --line: #4b4f5e; --accent: #b3b0ff; --warning: #f0c060;
    }
  }
  @media (prefers-reduced-motion: no-preference) {
    .chip, .toast { animation: appear 140ms ease-out; }
    @keyframes appear { from { opacity: 0; } }
  }
  @media print { .chip, .toast { display: none; } }

  .chip { position: absolute; translate: -50% -50%; padding: 8px 10px; max-width: 260px; }
  .chip.revealed { translate: -100% -50%; }
  .chip.corner { translate: -100% 0; }
  .chip:is(:hover, :focus-visible, :has(:focus-visible)) { z-index: 1; }

  /* Text that is drawn from an attribute cannot be searched for by the page. */
  [data-text]::after { content: attr(data-text); }
  .title { display: flex; gap: 6px; align-items: center; justify-content: center; font-weight: 600; }
  .title::before {
    content: ""; flex: none; box-sizing: border-box; width: 12px; height: 12px; border-radius: 50%;
    border: 2px solid var(--accent); background: linear-gradient(90deg, var(--accent) 50%, transparent 50%);
  }
  .unchecked .title::before { border: 2px dashed var(--warning); background: none; }
  .detail { color: var(--muted); font-size: 12px; }
  .actions { display: flex; flex-wrap: wrap; gap: 4px; justify-content: center; margin-top: 6px; }
  .actions:empty, .detail[data-text=""] { display: none; }

  button {
    font: inherit; color: inherit; background: none; white-space: nowrap; cursor: pointer;
    min-height: 26px; padding: 0 8px; border: 1px solid var(--line); border-radius: 7px;
  }
  button:first-child { color: var(--paper); background: var(--accent); border-color: var(--accent); }
  button:hover { border-color: var(--ink); }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }

  /* A small image shows only the title until it is pointed at or focused. The rest stays in the tab order. */
  .compact:not(:hover, :focus-visible, :has(:focus-visible)) { padding: 2px 8px; font-size: 12px; }
  .compact:not(:hover, :focus-visible, :has(:focus-visible)) :is(.detail, .actions),
  .tiny:not(:hover, :focus-visible, :has(:focus-visible)) .title::after {
    position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%);
  }
  .tiny:not(:hover, :focus-visible, :has(:focus-visible)) { padding: 5px; }

  /* Over a revealed image, only the way back. */
  .chip.revealed { padding: 0; border-radius: 8px; }
  .revealed :is(.title, .detail) { display: none; }
  .revealed .actions { flex-direction: row-reverse; margin: 0; }
  .revealed:not(:hover, :has(:focus-visible)) button + button { display: none; }

  .toast { position: fixed; bottom: 24px; left: 50%; translate: -50%; padding: 10px 16px; }
  .toast:empty { opacity: 0; padding: 0; pointer-events: none; }
`;
