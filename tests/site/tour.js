// Uses each screen of the site in a frame, and prints what it read there. See test_firefox.py.
const frame = document.createElement("iframe");
frame.style = "width: 1280px; height: 800px";
frame.src = location.hash.slice(1);
document.body.append(frame);

async function found(selector) {
  dump(`waiting for ${selector}\n`);
  for (;;) {
    const element = frame.contentDocument?.querySelector(selector);
    if (element) return element;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

const press = async (selector) => (await found(selector)).click();
const read = async (selector) => (await found(selector)).textContent;

const seen = {};
for (const [place, text] of ["0.4", "-0.3", "1.2"].entries()) {
  const box = await found(`#practise-screen [data-place="${place}"]`);
  box.value = text;
  box.dispatchEvent(new Event("input"));
}
await press("#practise-screen .primary");
seen.practise = await read("#practise-screen .verdict p");

await press('a[href="#check"]');
await press('#check-screen [data-place="3"]');
await press('#check-screen [data-place="6"]');
await press("#check-screen .primary");
seen.check = await read("#check-screen .verdict strong");
seen.map = await read("#check-screen .figure svg");

await press('a[href="#memory"]');
await press("#memory-screen .primary");
seen.memory = await read("#memory-screen .outcome strong");

await press('a[href="#explore"]');
seen.explore = await read("#explore-screen .node");

dump(`${JSON.stringify(seen)}\n`);
