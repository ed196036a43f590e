export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

export const middleOf = (box: Box): Point => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

export const boxAround = ({ x, y }: Point, { width, height }: Size): Box => ({
  x: x - width / 2,
  y: y - height / 2,
  width,
  height,
});

/** Whether two boxes come closer than these gaps. */
export const overlap = (a: Box, b: Box, across: number, down = across): boolean =>
  a.x < b.x + b.width + across &&
  b.x < a.x + a.width + across &&
  a.y < b.y + b.height + down &&
  b.y < a.y + a.height + down;

export function boundsOf(boxes: Box[]): Box {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** The box, moved right until it has this much room round it. */
export function clearOf(others: Box[], box: Box, gap: number): Box {
  let { x } = box;
  for (const other of others.toSorted((a, b) => a.x - b.x)) {
    if (overlap({ ...box, x }, other, gap)) x = other.x + other.width + gap;
  }
  return { ...box, x };
}
