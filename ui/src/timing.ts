export function delay(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A window that is out of sight gets no frames, so this does not wait long for one. */
export function nextPaint(): Promise<void> {
  return Promise.race([new Promise(requestAnimationFrame).then(() => delay(0)), delay(200)]);
}
