/** Small services of the page. */

export function element<T extends HTMLElement = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`the page lacks ${selector}`);
  return found;
}

export function field(name: string): HTMLInputElement {
  return element(`[name=${name}]`);
}

/** The value of the radio button that is checked. */
export function chosen(name: string): string {
  return element<HTMLInputElement>(`[name=${name}]:checked`).value;
}

let hiding = 0;

export function say(text: string): void {
  const message = element("#message");
  message.textContent = text;
  message.hidden = false;
  message.onclick = () => (message.hidden = true);
  clearTimeout(hiding);
  hiding = setTimeout(() => (message.hidden = true), 12_000);
}

/** A handler that says what went wrong, after `preface`. */
export function complaint(preface: string): (error: unknown) => void {
  return (error) => say(`${preface}: ${error instanceof Error ? error.message : String(error)}`);
}

export function download(files: Record<string, Uint8Array<ArrayBuffer>>): void {
  for (const [name, bytes] of Object.entries(files)) {
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

/** For those who ask for less motion, nothing moves by itself, and a frame is drawn only when it has changed. */
export const IS_CALM = matchMedia("(prefers-reduced-motion)").matches;
