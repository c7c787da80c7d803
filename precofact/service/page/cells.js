// The model reads a source's table as one line for each cell: "CAPTION; ROW; COLUMN: VALUE.", or
// with two labels, "CAPTION; ROW: VALUE.". This puts such lines back into a table for a person.
const CELL = /^(?<caption>[^;]+); (?:(?<row>[^;]+); )?(?<name>[^;]+): (?<value>[^;]+)\.$/d;
const MOST_ROWS = 100; // in one block, so that a long sheet repeats its header and is quick to mark
const BLANK = { from: 0, end: 0 };

function cellOf(line) {
  const match = line?.words.length <= 2000 && line.words.match(CELL);
  if (!match) return null;
  const part = (name) => {
    const [from, end] = match.indices.groups[name].map((offset) => line.start + offset);
    return { from, end, isLabel: name !== "value" };
  };
  return { ...match.groups, start: line.start, end: line.end, part };
}

// As the readers in blocks.js.
export function statedTable(lines, at) {
  const first = cellOf(lines[at]);
  if (!first) return null;
  const [rows, columns] = [[], new Map()];
  let after = at;
  for (
    let cell = first;
    cell?.caption === first.caption && !cell.row === !first.row;
    cell = cellOf(lines[(after += 1)])
  ) {
    const column = cell.row ? cell.name : "";
    if (!cell.row || rows.at(-1)?.name !== cell.row || rows.at(-1).values.has(column)) {
      if (rows.length === MOST_ROWS) break;
      rows.push({ name: cell.row, label: cell.part(cell.row ? "row" : "name"), start: cell.start, values: new Map() });
    }
    rows.at(-1).values.set(column, cell.part("value"));
    rows.at(-1).end = cell.end;
    columns.set(column, cell.part("name"));
  }
  const spread = ({ start, end, label, values }) => ({
    start,
    end,
    cells: [label, ...[...columns.keys()].map((name) => values.get(name) ?? BLANK)],
  });
  const header = first.row && { cells: [BLANK, ...columns.values()] };
  return [{ kind: "table", caption: first.part("caption"), header, rows: rows.map(spread) }, after - at];
}
