// Not a module, so that it runs before the first paint.
{
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const systemTheme = () => (system.matches ? 'dark' : 'light');
  let chosen = null;
  try {
    chosen = localStorage.getItem('theme');
  } catch {
    // Storage is blocked; a choice lasts as long as the page.
  }

  const apply = () => {
    root.dataset.theme = chosen ?? systemTheme();
    document.getElementById('theme')?.setAttribute('aria-pressed', root.dataset.theme === 'dark');
  };

  // To toggle back to the system's theme is to follow the system again.
  const toggle = () => {
    const other = root.dataset.theme === 'dark' ? 'light' : 'dark';
    chosen = other === systemTheme() ? null : other;
    apply();
    try {
      if (chosen) localStorage.setItem('theme', chosen);
      else localStorage.removeItem('theme');
    } catch {
      // As above.
    }
  };

  apply();
  system.addEventListener('change', apply);
  addEventListener('DOMContentLoaded', () => {
    apply();
    document.getElementById('theme').addEventListener('click', toggle);
  });
}
