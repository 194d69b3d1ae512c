import { NotLoaded, startEngine } from "./engine.js";

const runtime = new URL("runtime/", import.meta.url).href;

/** @param {unknown} error */
function report(error) {
  console.error(error);
  postMessage({ fault: error instanceof NotLoaded ? "not loaded" : "failed" });
}

startEngine((name) => fetch(runtime + name), runtime).then(({ reply }) => {
  self.onmessage = ({ data }) => reply(data).then((answer) => postMessage(answer), report);
  postMessage({ started: true });
}, report);
