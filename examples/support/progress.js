// Logs a line, and lets a page draw it before the work goes on.
export function progress(line) {
  console.log(line);
  return new Promise((resolve) => setTimeout(resolve));
}
