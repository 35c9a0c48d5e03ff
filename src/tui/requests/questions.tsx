import { createSignal, Show } from "solid-js";
import type { Question } from "../../protocol/input";
import { Label } from "../widgets/label";
import { Scroll } from "../widgets/scroll";
import { Choices } from "./choices";
import type { RequestProps } from "./request";

interface OneQuestionProps {
  question: Question;
  heading: string;
  optionsOnly?: boolean;
  /** What was chosen when the question last showed. */
  earlier?: string[];
  answer(labels: string[]): void;
  back?(ticked: string[]): void;
}

function OneQuestion({ question, heading, optionsOnly, earlier = [], answer, back }: OneQuestionProps) {
  const labels = question.options.map(({ label }) => label);
  const own = earlier.find((each) => !labels.includes(each));
  const [ticked, setTicked] = createSignal(question.multiSelect ? earlier.filter((each) => each !== own) : []);
  const toggle = (label: string) =>
    setTicked(ticked().includes(label) ? ticked().filter((each) => each !== label) : [...ticked(), label]);
  const options = () => [
    ...question.options.map(({ label, description: detail }) =>
      question.multiSelect
        ? { label: `${ticked().includes(label) ? "☑" : "☐"} ${label}`, detail, pick: () => toggle(label) }
        : { label, detail, pick: () => answer([label]) },
    ),
    ...(question.multiSelect && labels.length ? [{ label: "Done", pick: () => answer(ticked()) }] : []),
  ];
  const written = {
    label: "Something else",
    placeholder: "Your answer",
    initial: own,
    submit: (text: string) => answer([...ticked(), text].filter(Boolean)),
  };
  return (
    <>
      <Scroll>
        <Label
          text={[
            heading && [`${heading}  `, "accent", "bold"],
            [question.question, "text", "bold"],
            question.multiSelect && ["  Space ticks", "muted"],
            back && labels.length > 0 && ["  ← goes back", "muted"],
          ]}
        />
      </Scroll>
      <Choices
        options={options()}
        start={own === undefined ? labels.indexOf(earlier[0] ?? "") : options().length}
        boxes={question.multiSelect ? labels.length : undefined}
        back={back && (() => back(question.multiSelect ? ticked() : earlier))}
        written={optionsOnly ? undefined : written}
      />
    </>
  );
}

/** Asks a request's questions one after another, and answers them together. */
export function Questions({ request: { questions, from, optionsOnly }, answer }: RequestProps<"question">) {
  const answers: string[][] = [];
  const [at, setAt] = createSignal(0);
  const leave = (by: 1 | -1) => (labels: string[]) => {
    answers[at()] = labels;
    if (at() + by === questions.length) answer({ kind: "answers", answers });
    else setAt(at() + by);
  };
  return (
    <Show when={questions[at()]} keyed>
      {(question: Question) => {
        const place = questions.length > 1 && `${at() + 1}/${questions.length}`;
        return (
          <OneQuestion
            question={question}
            heading={[from, place, question.header].filter(Boolean).join(" · ")}
            optionsOnly={optionsOnly}
            earlier={answers[at()]}
            answer={leave(1)}
            back={at() ? leave(-1) : undefined}
          />
        );
      }}
    </Show>
  );
}
