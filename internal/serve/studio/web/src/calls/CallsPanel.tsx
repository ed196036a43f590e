import { useEffect, useState } from "react";
import { navigate, useAddress } from "../address";
import type { PanelProps } from "../panel";
import { CallsPage } from "./CallsPage";
import { OpenCall } from "./OpenCall";
import { addressOf, agentAddress, placeOf } from "./place";

/** The list of calls, or one of them, as the address says. It keeps its place while another panel is in front. */
export function CallsPanel({ agent, active, onHighlight, onWanted }: PanelProps & { onWanted: () => void }) {
  const address = useAddress();
  const addressed = placeOf(address) !== undefined;
  const [kept, keep] = useState(() => addressOf(agent.id, { filter: {} }));
  if (addressed && kept !== address) keep(address);

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new address brings the panel to the front
  useEffect(() => {
    if (addressed) onWanted();
  }, [address]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: and only a change of panel moves the address
  useEffect(() => {
    if (active !== addressed) navigate(active ? kept : agentAddress(agent.id), "replaceState");
  }, [active]);

  const { filter, call } = placeOf(kept) ?? { filter: {} };
  return (
    <>
      <CallsPage
        agent={agent}
        active={active && !call}
        hidden={Boolean(call)}
        filter={filter}
        onHighlight={onHighlight}
      />
      {call && (
        <OpenCall
          key={`${call.id} ${call.started}`}
          agent={agent}
          active={active}
          call={call}
          onHighlight={onHighlight}
          onClose={() => navigate(addressOf(agent.id, { filter }))}
        />
      )}
    </>
  );
}
