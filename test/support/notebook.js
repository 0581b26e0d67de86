/** A notebook of code cells, as Jupyter writes it. A cell's id is the first word of its source. */
export function notebook(sources) {
  const cells = sources.map((source) => ({
    cell_type: 'code',
    execution_count: null,
    id: `cell-${source.split(/\W/)[0]}`,
    metadata: {},
    outputs: [],
    source: source.split(/(?<=\n)/),
  }));
  const metadata = { language_info: { name: 'python' } };
  return `${JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
}
