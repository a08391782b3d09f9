// <script src="https://chat.shop.example/embed.js" async></script> adds a button that opens the chat page.
(() => {
  const page = new URL(".", document.currentScript.src);
  const label = document.currentScript.dataset.label ?? "Ask a question";
  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    button, iframe { position: fixed; right: 16px; z-index: 2147483000; border: 0; box-shadow: 0 8px 32px #0003; }
    button { bottom: 16px; padding: 14px 22px; border-radius: 24px; background: #0f6b5c; color: #fff;
             font: 600 15px/20px system-ui, sans-serif; cursor: pointer; }
    button:focus-visible { outline: 3px solid #0f6b5c; outline-offset: 3px; }
    iframe { bottom: 76px; width: min(400px, 100vw - 32px); height: min(640px, 100dvh - 92px); border-radius: 18px; }
  `);
  const button = Object.assign(document.createElement("button"), { type: "button" });
  const frame = Object.assign(document.createElement("iframe"), { title: label });
  const host = document.createElement("qtod-chat");
  const root = host.attachShadow({ mode: "open" }); // which keeps the two sites' styles apart
  root.adoptedStyleSheets = [styles];
  root.append(button, frame);

  function show(open) {
    frame.hidden = !open;
    button.textContent = open ? "Close" : label;
    button.setAttribute("aria-expanded", open);
    if (open && !frame.src) frame.src = page;
    if (open) frame.focus();
  }

  show(false);
  button.addEventListener("click", () => show(frame.hidden));
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow || data !== "qtod:close") return;
    show(false);
    button.focus();
  });
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
