import { transfer } from "comlink";

function* buffersOf(value: unknown): Generator<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) yield value.buffer as ArrayBuffer;
  else if (typeof value === "object" && value !== null) {
    for (const part of Object.values(value)) yield* buffersOf(part);
  }
}

/** Marks a reply so that its arrays move to the page, which then has nothing to copy. */
export function handOver<T>(reply: T): T {
  return transfer(reply, [...new Set(buffersOf(reply))]);
}
