import { DURABLE, KILLABLE, type Lane } from '../shared/lane.js';
import type { Tool, Tools } from '../shared/tool.js';

/** Whose `setup` gives a tool its state, under a key that is the same in every worker of the script. */
export interface SetupSource {
  key: string;
  owner: Pick<Lane, 'setup'>;
  /** Whether the tool's lane keeps a second worker set up. */
  standby: boolean;
}

export const isDurable = ({ setup }: Tool): boolean => DURABLE in Object(setup);
export const isKillable = ({ setup }: Tool): boolean => KILLABLE in Object(setup);

export const laneNameOf = ({ lane }: Tool): string | undefined => (typeof lane === 'object' ? lane.name : lane);

/** By tool name. Lanes that are defined apart but have one name share a worker, and each has its own state. */
export function findSetups(tools: Tools): Map<string, SetupSource> {
  const lanes = [...new Set(Object.values(tools).map(({ lane }) => lane))].filter((lane) => typeof lane === 'object');
  const found = new Map<string, SetupSource>();
  for (const [name, tool] of Object.entries(tools)) {
    const namesakes = lanes.filter((lane) => lane.name === laneNameOf(tool));
    const lane = typeof tool.lane === 'object' ? tool.lane : namesakes[0];
    // Ready-made tools that were made together have one `setup` function, and share the state that it gives.
    const first = isDurable(tool) ? Object.keys(tools).find((other) => tools[other]!.setup === tool.setup) : name;
    const standby = lane?.standby === true;
    if (tool.setup) found.set(name, { key: `tool ${first}`, owner: tool, standby });
    else if (lane?.setup)
      found.set(name, { key: `lane ${lane.name} ${namesakes.indexOf(lane)}`, owner: lane, standby });
  }
  return found;
}
