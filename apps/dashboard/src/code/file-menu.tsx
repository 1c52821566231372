import { type Files, required } from "@cubisect/model";

/** The name and text of the picked file, or of the first if there is none of that name. */
export function fileOrFirst(files: Files, picked: string | undefined): [string, string] {
  const all = Object.entries(files);
  return required(all.find(([name]) => name === picked) ?? all[0], "A reproducer's file");
}

export function FileMenu(props: { names: string[]; name: string; onChange: (name: string) => void }) {
  if (props.names.length < 2) return <code className="muted">{props.name}</code>;
  return (
    <select aria-label="File" value={props.name} onChange={(event) => props.onChange(event.target.value)}>
      {props.names.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}
