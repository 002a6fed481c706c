import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";

const HEIGHT = 150;
const DARK = matchMedia("(prefers-color-scheme: dark)");

interface Props {
  labels: string[];
  values: number[];
  /** The smallest step of its axis. */
  least: number;
  format(value: number): string;
  /** The index of the bar under the pointer. */
  onPoint(index: number | undefined): void;
}

/** For the eye alone, so the same figures must stand beside it as text. */
export function BarChart(props: Props) {
  const box = useRef<HTMLDivElement>(null);
  const { labels, values } = props;
  useEffect(() => (box.current ? draw(box.current, props) : undefined), [labels.join(), values.join()]);
  return <div class="chart" ref={box} aria-hidden="true" />;
}

/** Returns the function that removes the chart. */
function draw(box: HTMLElement, props: Props): () => void {
  const chart = new uPlot(optionsOf(box, props), [[...props.values.keys()], props.values], box);
  const sizes = new ResizeObserver(
    () => box.clientWidth > 0 && chart.setSize({ width: box.clientWidth, height: HEIGHT }),
  );
  const redraw = () => chart.redraw();
  sizes.observe(box);
  DARK.addEventListener("change", redraw);
  return () => {
    DARK.removeEventListener("change", redraw);
    sizes.disconnect();
    chart.destroy();
  };
}

function optionsOf(box: HTMLElement, { labels, least, format, onPoint }: Props): uPlot.Options {
  // A canvas knows no light-dark(), so it takes the colours that the style sheet has worked out for the box.
  const colour = (property: "color" | "caretColor" | "borderColor") => () => getComputedStyle(box)[property];
  const axis = { stroke: colour("color"), font: "12px system-ui, sans-serif", ticks: { show: false } };
  const last = labels.length - 1;
  const weekly = [...labels.keys()].filter((index) => (last - index) % 7 === 0);
  return {
    width: box.clientWidth || 300,
    height: HEIGHT,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    scales: {
      x: { time: false, range: [-0.5, last + 0.5] },
      y: { range: (_chart, _min, max) => [0, Math.max(max, least) * 1.05] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        grid: { show: false },
        splits: ({ width }) => weekly.filter((_index, week) => width > 360 || week % 2 === 0),
        values: (_chart, splits) => splits.map((index) => labels[index] ?? ""),
      },
      {
        ...axis,
        size: 46,
        grid: { stroke: colour("borderColor"), width: 1 },
        incrs: [1, 10, 100, 1000, 10_000, 100_000].flatMap((power) => [1, 2, 5].map((step) => least * step * power)),
        values: (_chart, splits) => splits.map(format),
      },
    ],
    series: [
      {},
      { fill: colour("caretColor"), width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.7] }) },
    ],
  };
}
