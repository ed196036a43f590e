import { useEffect, useState } from "react";
import { messageOf, request, route } from "../api";
import type { Fields } from "../json";
import type { RemoteTool } from "../types";
import { idOf } from "./forms";

/** What has been typed for each agent's servers. It is in memory only, since it is mostly tokens. */
const typedFor = new Map<string, Record<string, string>>();

interface Listing {
  tools?: RemoteTool[];
  /** The variables that the server cannot be reached without. */
  needs: string[];
  error?: string;
}

/** Lists a server's tools, if there is a server. */
export function useToolListing(agentId: string, server: Fields | undefined) {
  const [variables, setVariables] = useState(typedFor.get(agentId) ?? {});
  const [answer, setAnswer] = useState<Listing & { of: string }>();
  const asked = JSON.stringify(server);
  // biome-ignore lint/correctness/useExhaustiveDependencies: asked stands for the server
  useEffect(() => {
    if (!server) return;
    let wanted = true;
    request<Listing>("POST", route("agents", agentId, "mcp-tools"), { server: idOf(server), variables }).then(
      ({ tools, needs }) => wanted && setAnswer({ of: asked, needs, tools: needs.length > 0 ? undefined : tools }),
      (failure) => wanted && setAnswer({ of: asked, needs: Object.keys(variables), error: messageOf(failure) }),
    );
    return () => {
      wanted = false;
    };
  }, [agentId, asked, variables]);

  function retry(given: Record<string, string>) {
    const all = Object.fromEntries(Object.entries({ ...variables, ...given }).filter(([, value]) => value));
    typedFor.set(agentId, all);
    setVariables(all);
  }
  const listing: Listing = answer?.of === asked && answer ? answer : { needs: [] };
  return { ...listing, retry };
}
