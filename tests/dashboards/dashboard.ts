// The type that a dashboard's JSON must have: Grafana's own, tightened where that accepts anything.
import type * as grafana from "@grafana/schema";
import type { Options as Stat } from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type { Options as Table } from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type { Options as Graph } from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";
import type * as xy from "@grafana/schema/dist/esm/raw/composable/xychart/panelcfg/x/XYChartPanelCfg_types.gen";

// JSON holds an enum's values, not its members.
type Plain<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;

// Grafana fills in the options that a panel leaves out.
type Sparse<T> = T extends object ? { [K in keyof T]?: Sparse<T[K]> } : T;

type Property<T, Prefix extends string> = {
  [K in keyof T & string]: { id: `${Prefix}${K}`; value: T[K] };
}[keyof T & string];

type Standard = Omit<grafana.FieldConfig, "custom">;

type Panel<Type, Options, Custom> = Omit<grafana.Panel, "type" | "options" | "fieldConfig" | "targets"> & {
  type: Type;
  options: Sparse<Options>;
  targets: Target[];
  fieldConfig: {
    defaults: Standard & { custom?: Sparse<Custom> };
    overrides: { matcher: grafana.MatcherConfig; properties: (Property<Standard, ""> | Property<Custom, "custom.">)[] }[];
  };
};

// The schema lacks the Prometheus data source's keys, so these are the ones that we use.
type Target = grafana.DataQuery & { expr: string; legendFormat?: string; instant?: boolean; format?: "table" };
type Annotation = grafana.AnnotationQuery & { expr: string; step: string; titleFormat: string };

export type Dashboard = Plain<
  Omit<grafana.Dashboard, "panels" | "annotations"> & {
    annotations?: { list: Annotation[] };
    panels: (
      | Panel<"timeseries", Graph, grafana.GraphFieldConfig>
      | Panel<"table", Table, grafana.TableFieldOptions>
      | Panel<"xychart", xy.Options, xy.FieldConfig>
      | Panel<"stat", Stat, never>
    )[];
  }
>;
