import { createRoot } from "react-dom/client";
import { App } from "./App";
import { takeKeyFromAddress } from "./api";

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
