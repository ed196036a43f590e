import { type MouseEvent, useSyncExternalStore } from "react";

function subscribe(listener: () => void) {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

/** The page's path and query. */
export const useAddress = (): string => useSyncExternalStore(subscribe, () => location.pathname + location.search);

/** Goes to an address of the studio without loading the page again. */
export function navigate(address: string, how: "pushState" | "replaceState" = "pushState") {
  history[how](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** The props of a link inside the studio. A click that asks for another tab is the browser's. */
export function linkTo(href: string) {
  function onClick(click: MouseEvent) {
    if (click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault();
    navigate(href);
  }
  return { href, onClick };
}
