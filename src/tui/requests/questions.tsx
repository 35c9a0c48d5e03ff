import { createSignal, Show } from "solid-js";
import type { Question } from "../../protocol/input";
import { Label } from "../widgets/label";
import { Scroll } from "../widgets/scroll";
import { Choices } from "./choices";
import type { RequestProps } from "./request";

function OneQuestion({
  question,
  heading,
  optionsOnly,
  answer,
  back,
}: {
  question: Question;
  heading: string;
  optionsOnly?: boolean;
  answer(labels: string[]): void;
  back?(): void;
}) {
  const [ticked, setTicked] = createSignal<string[]>([]);
  const toggle = (label: string) =>
    setTicked(ticked().includes(label) ? ticked().filter((each) => each !== label) : [...ticked(), label]);
  const options = () => [
    ...question.options.map(({ label, description: detail }) =>
      question.multiSelect
        ? { label: `${ticked().includes(label) ? "☑" : "☐"} ${label}`, detail, pick: () => toggle(label) }
        : { label, detail, pick: () => answer([label]) },
    ),
    ...(question.multiSelect && question.options.length ? [{ label: "Done", pick: () => answer(ticked()) }] : []),
  ];
  return (
    <>
      <Scroll>
        <Label
          text={[
            heading && [`${heading}  `, "accent", "bold"],
            [question.question, "text", "bold"],
            question.multiSelect && ["  Space ticks", "muted"],
            back && question.options.length > 0 && ["  ← goes back", "muted"],
          ]}
        />
      </Scroll>
      <Choices
        options={options()}
        boxes={question.multiSelect ? question.options.length : undefined}
        back={back}
        written={
          optionsOnly
            ? undefined
            : {
                label: "Something else",
                placeholder: "Your answer",
                submit: (text) => answer([...ticked(), text].filter(Boolean)),
              }
        }
      />
    </>
  );
}

/** Asks a request's questions one after another, and answers them together. */
export function Questions({ request: { questions, from, optionsOnly }, answer }: RequestProps<"question">) {
  const [answers, setAnswers] = createSignal<string[][]>([]);
  const add = (labels: string[]) => {
    const all = [...answers(), labels];
    if (all.length === questions.length) answer({ kind: "answers", answers: all });
    else setAnswers(all);
  };
  return (
    <Show when={questions[answers().length]} keyed>
      {(question: Question) => {
        const place = questions.length > 1 && `${answers().length + 1}/${questions.length}`;
        return (
          <OneQuestion
            question={question}
            heading={[from, place, question.header].filter(Boolean).join(" · ")}
            optionsOnly={optionsOnly}
            answer={add}
            back={answers().length ? () => void setAnswers(answers().slice(0, -1)) : undefined}
          />
        );
      }}
    </Show>
  );
}
