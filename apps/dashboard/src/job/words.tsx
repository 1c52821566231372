import type { Phrase, Span } from "@cubisect/wording";
import type { ReactElement } from "react";
import { ExternalLink, FromTo } from "../ui/names.tsx";

export function Words({ phrase }: { phrase: Phrase }) {
  return phrase.map((span, index) => <Word key={index} span={span} />);
}

function Word({ span }: { span: Span }): ReactElement | string {
  if (typeof span === "string") return span;
  switch (span.kind) {
    case "text":
      return span.text;
    case "code":
      return <code title={span.full}>{span.text}</code>;
    case "link":
      return (
        <ExternalLink href={span.url}>
          <Word span={span.label} />
        </ExternalLink>
      );
    case "pair":
      return <FromTo from={<Word span={span.from} />} to={<Word span={span.to} />} />;
  }
}
