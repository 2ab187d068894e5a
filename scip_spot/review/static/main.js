// Puts the page together. A new drawing tool or side panel is one more entry in its list here.

import { changesPanel } from "./changes-panel.js";
import { paintChanges } from "./changes.js";
import { checkPanel } from "./check-panel.js";
import { discoverPanel } from "./discover-panel.js";
import { discover, paintFindings } from "./discovery.js";
import { byId } from "./dom.js";
import { mountHeader } from "./header.js";
import { legendTool } from "./legend.js";
import { paintMarks } from "./marks.js";
import { missedPanel } from "./missed-panel.js";
import { follow, model, reload } from "./model.js";
import { mountPanels } from "./panels.js";
import { mountSearch } from "./search.js";
import { mountStage } from "./stage.js";
import { mountSymbolList } from "./symbol-list.js";
import { createTagStrip } from "./tags.js";
import { missedTool, selectTool, symbolTool } from "./tools.js";
import { totalsPanel } from "./totals-panel.js";
import { mountVariants } from "./variants.js";
import { look } from "./view.js";
import { addLayer, mountViewer } from "./viewer.js";
import { zonesPanel } from "./zones-panel.js";
import { mountZoneTool, paintZones, zoneTool } from "./zones.js";

mountHeader();
mountSymbolList();
mountVariants();
mountSearch();
mountViewer();
[paintZones, paintMarks, paintChanges, paintFindings].forEach((layer) => addLayer(layer));
mountZoneTool();
mountStage([selectTool, symbolTool, legendTool, missedTool, zoneTool]);
byId("panels").append(createTagStrip([checkPanel.id, totalsPanel.id, zonesPanel.id]));
mountPanels([discoverPanel, checkPanel, totalsPanel, zonesPanel, missedPanel, changesPanel]);

try {
  await reload();
  const { symbols, discovers } = model.review;
  if (!symbols.length) look({ tool: symbolTool.id, panel: discovers ? discoverPanel.id : checkPanel.id });
  // The page asks, and not the server, so that a program that uses only the server pays nothing for it.
  if (!symbols.length && discovers && !model.discovering.number) discover();
  document.body.classList.remove("loading");
  follow();
} catch (error) {
  byId("lost").textContent = `The project could not be shown. ${error.message} Reload the page to try again.`;
}
