// Copy buttons, where the browser allows the clipboard.
for (const block of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", async () => {
    const copied = navigator.clipboard.writeText(block.querySelector("code").textContent);
    button.textContent = await copied.then(() => "Copied", () => "Failed");
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  block.append(button);
}
