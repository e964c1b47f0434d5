// Search as you type: fetch the page that the form would open, and swap in its results.
(() => {
  const form = document.querySelector("form[data-live]");
  const box = document.querySelector('input[name="q"]');

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea")) return;
    event.preventDefault();
    box.focus();
  });
  if (!form) return;

  const pause = 150;
  let timer, running, inHistory = false;

  async function search() {
    running?.abort();
    running = new AbortController();
    const query = [...new FormData(form)]
      .filter(([, value]) => value.trim())
      .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
      .join("&");
    const address = form.getAttribute("action") + (query && `?${query}`);
    let page;
    try {
      const response = await fetch(address, { signal: running.signal });
      if (!response.ok) return;
      page = new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      return; // Overtaken or offline. Sending the form shows any error.
    }
    document.getElementById("view").replaceWith(page.getElementById("view"));
    document.getElementById("announce").textContent = document.getElementById("count").textContent;
    document.title = page.title;
    // One entry for all the typing, so that Back leaves the search.
    history[inHistory ? "replaceState" : "pushState"](null, "", address);
    inHistory = true;
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, pause);
  });
  addEventListener("popstate", () => {
    if (inHistory && !location.hash) location.reload();
  });
})();
