import type { Catalog } from '../pool/catalog.js';
import type { PlacedTool } from '../pool/line.js';
import type { ToolError } from '../shared/errors.js';
import { couldMean } from '../shared/names.js';
import { isText } from '../shared/options.js';
import { cut } from '../shared/text.js';
import { noSuchTool } from './endings.js';
import type { Intake } from './intake.js';

/** The tool that a model's call is for, or what to tell the model if no one tool is. */
export function toolFor({ name, given }: Intake, catalog: Catalog, mayRepair: boolean): PlacedTool | ToolError {
  const exact = catalog.find(name);
  const isGrouped = mayRepair && isText(given.namespace);
  if (exact && !exact.appOnly && !isGrouped) return exact;

  const tools = catalog.list();
  const fitting = (written: string): PlacedTool[] => tools.filter((tool) => couldMean(written, tool.name));
  const readings = [
    isGrouped ? fitting(`${given.namespace}.${name}`) : [],
    tools.filter((tool) => tool === exact),
    mayRepair ? fitting(name) : [],
  ];
  const fits = readings.find((reading) => reading.length > 0) ?? [];
  if (fits.length === 0) return noSuchTool(name, tools);
  if (fits.length === 1) return fits[0]!;
  const names = fits.map((tool) => tool.name).join(' or ');
  return { code: 'unknown_tool', message: `"${cut(name, 100)}" could be ${names}. Call one by its exact name.` };
}
