import { useReactFlow } from "@xyflow/react";
import { type RefObject, useEffect, useRef } from "react";
import type { Selection } from "../panel";
import { type Box, boundsOf } from "./geometry";
import type { Placement } from "./layout";

const margin = 28;
/** A flow that fits only below this zoom opens at its start node instead. */
const smallestWhole = 0.52;
const readable = 0.72;

/** Frames each new scene, and then keeps the node in focus in view. */
export function useCamera(
  frame: RefObject<HTMLElement | null>,
  placement: Placement,
  start: string | undefined,
  scene: string,
  focus: Selection,
) {
  const flow = useReactFlow();
  const last = useRef<{ scene?: string; focus?: Selection }>({});
  useEffect(() => {
    const size = frame.current?.getBoundingClientRect();
    if (!size?.width || !flow.viewportInitialized || placement.boxes.size === 0) return;
    const fresh = last.current.scene !== scene;
    const box = (fresh || last.current.focus !== focus) && placement.boxes.get(focus.id ?? "");
    last.current = { scene, focus };

    const whole = boundsOf([
      ...placement.boxes.values(),
      ...[...(placement.routes?.values() ?? [])].map((route) => route.label),
    ]);
    const fitting = Math.min(1, (size.width - 2 * margin) / whole.width, (size.height - 2 * margin) / whole.height);
    // Centres the target, but shows no more emptiness round the flow than it must.
    const aim = (target: Box, zoom: number) => {
      const along = (room: number, from: number, length: number, middle: number) =>
        length * zoom <= room - 2 * margin + 1
          ? (room - length * zoom) / 2 - from * zoom
          : Math.min(margin - from * zoom, Math.max(room - margin - (from + length) * zoom, room / 2 - middle * zoom));
      return {
        x: along(size.width, whole.x, whole.width, target.x + target.width / 2),
        y: along(size.height, whole.y, whole.height, target.y + target.height / 2),
        zoom,
      };
    };

    if (fresh) {
      const target = box || placement.boxes.get(start ?? "") || whole;
      void flow.setViewport(aim(target, fitting < smallestWhole ? readable : fitting));
    } else if (box) {
      const { x, y, zoom } = flow.getViewport();
      const [left, top] = [box.x * zoom + x, box.y * zoom + y];
      const inView =
        left > 0 && top > 0 && left + box.width * zoom < size.width && top + box.height * zoom < size.height;
      const duration = matchMedia("(prefers-reduced-motion)").matches ? 0 : 350;
      if (focus.reveal || !inView) {
        void flow.setViewport(aim(box, focus.reveal && zoom < smallestWhole ? readable : zoom), {
          duration,
          interpolate: "linear",
        });
      }
    }
  }, [flow, frame, placement, start, scene, focus]);
}
