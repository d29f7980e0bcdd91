// Sends each control's value to the server, and shows the layout that comes back.
"use strict";

const byId = (id) => document.getElementById(id);

function send(control, value) {
  document.body.classList.add("waiting");
  Shiny.setInputValue("event", { id: control.id, value }, { priority: "event" });
}

function toast(text, level = "note") {
  Object.assign(byId("toast"), { textContent: text, hidden: !text, className: `notice ${level}` });
}

// Changing only what differs keeps the focus, the scrolling and half-typed text in place.
function patch(old, fresh) {
  const children = [...fresh.childNodes];
  children.forEach((child, place) => {
    const present = old.childNodes[place];
    if (!present) return old.append(child);
    if (present.nodeName !== child.nodeName || present.id !== child.id) return present.replaceWith(child);
    if (child.nodeType !== Node.ELEMENT_NODE) return void (present.nodeValue = child.nodeValue);
    const value = child.value;
    for (const { name } of [...present.attributes]) {
      if (!child.hasAttribute(name) && name !== "open") present.removeAttribute(name);
    }
    for (const { name, value } of child.attributes) {
      if (present.getAttribute(name) !== value) present.setAttribute(name, value);
    }
    patch(present, child);
    if (present.matches("select, input:not([type=file])") && !present.typing) present.value = value;
  });
  while (old.childNodes.length > children.length) old.lastChild.remove();
}

class Layout extends Shiny.OutputBinding {
  find(scope) {
    return $(scope).find(".live");
  }
  renderValue(element, layout) {
    const fresh = document.createElement("template");
    const news = () => element.querySelector("[role=alert], [data-news]");
    const before = news()?.outerHTML;
    fresh.innerHTML = layout?.html ?? "";
    const focused = document.activeElement;
    patch(element, fresh.content);
    // When its control is gone, the keyboard goes on from the page's content.
    if (!focused.isConnected) document.querySelector("main")?.focus({ preventScroll: true });
    if (news() && news().outerHTML !== before) {
      news().scrollIntoView({ block: news().dataset.news ? "start" : "nearest", behavior: "smooth" });
    }
    if (element.id === "page") document.body.classList.remove("waiting");
  }
}
Shiny.outputBindings.register(new Layout(), "chemclass.layout");
$(document).on("shiny:disconnected", () => {
  document.body.classList.remove("waiting");
  toast("The connection is lost. If chemclass gui is still running, reload this page.", "error");
});

async function fetched(doing, address, options) {
  toast(doing);
  try {
    const response = await fetch(address, options);
    if (!response.ok) throw new Error(await response.text());
    toast("");
    return response;
  } catch (error) {
    toast(error.message, "error");
  }
}

async function upload(control, files) {
  const limits = byId("page").dataset;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > limits.bytes || files.length > limits.files) return toast(limits.tooMuch, "error");
  document.body.classList.add("waiting");
  const body = new FormData();
  for (const file of files) body.append("files", file, file.webkitRelativePath || file.name);
  const response = files.length && (await fetched("Opening…", "upload", { method: "POST", body }));
  control.value = ""; // So that the same file, once mended, can be chosen again.
  if (response) send(control, await response.text());
  else document.body.classList.remove("waiting");
}

async function download(link) {
  const response = await fetched(`Preparing ${link.download}…`, link.href);
  if (!response) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: link.download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function on(type, selector, act) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });
}

on("click", "button[data-event]", (button) => send(button, null));
// In a closed list, each arrow key would add an item.
on("keydown", "select.adder", (list, event) => {
  if (!["ArrowDown", "ArrowUp"].includes(event.key) || !list.showPicker) return;
  event.preventDefault();
  list.showPicker();
});
on("click", "#toast", () => toast(""));
on("input", "input", (box) => (box.typing = true));
on("change", "[data-event]", (control) => {
  control.typing = false;
  if (control.type === "file") upload(control, [...control.files]);
  else send(control, control.value);
});
on("click", "a[download]", (link, event) => {
  event.preventDefault();
  download(link);
});
// A file that misses its target must not replace the page.
on("dragover", "html", (_, event) => event.preventDefault());
on("drop", "html", (_, event) => {
  event.preventDefault();
  const control = document.querySelector("input[data-drop]");
  const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (!control) toast("Drop files on the page Data, or on Predict.");
  else if (hasFolder) toast("For a folder, use the button “Open a folder”.");
  else upload(control, [...event.dataTransfer.files]);
});

function nearest(picture, event) {
  const box = picture.getBoundingClientRect();
  let [found, least] = [null, 14];
  for (const mark of JSON.parse(picture.dataset.marks)) {
    const [x, y] = [box.left + mark[0] * box.width, box.top + mark[1] * box.height];
    const distance = Math.hypot(x - event.clientX, y - event.clientY);
    if (distance < least) [found, least] = [mark, distance];
  }
  return found;
}

on("pointermove", "html", (_, event) => {
  const picture = event.target.closest("[data-marks]");
  const mark = picture && nearest(picture, event);
  Object.assign(byId("pointer"), { hidden: !mark, textContent: mark?.[3] });
  byId("pointer").style.translate = `${event.clientX + 12}px ${event.clientY - 30}px`;
  if (picture) picture.style.cursor = mark ? "pointer" : "";
});
on("click", "[data-marks]", (picture, event) => {
  const mark = nearest(picture, event);
  if (mark) send(picture, mark[2]);
});
on("pointerdown", "[data-edges]", (picture, down) => {
  const box = picture.getBoundingClientRect();
  const [left, right, first, last] = JSON.parse(picture.dataset.edges);
  const at = (x) => first + (((x - box.left) / box.width - left) / (right - left)) * (last - first);
  const band = Object.assign(document.createElement("span"), { className: "band" });
  picture.append(band);
  picture.setPointerCapture(down.pointerId);
  picture.onpointermove = ({ clientX }) => {
    band.style.left = `${Math.min(clientX, down.clientX) - box.left}px`;
    band.style.width = `${Math.abs(clientX - down.clientX)}px`;
  };
  picture.onpointerup = ({ clientX }) => {
    band.remove();
    picture.onpointermove = picture.onpointerup = null;
    if (Math.abs(clientX - down.clientX) > 3) send(picture, [at(down.clientX), at(clientX)]);
  };
});
