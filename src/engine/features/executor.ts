import type { Feature } from "../../context/feature";
import { hostedTurn } from "../../runtimes/executor/plan";

const finish = () => import("../../runtimes/executor/finish");

/** Only a turn that the executor started has a plan in memory: one typed in the TUI is neither warmed nor verified. */
export const executorFeatures: Feature[] = [
  {
    async afterDelivery(session, _items, signal) {
      const turn = session.use(hostedTurn);
      const rounds = turn.warmRounds;
      turn.warmRounds = 0;
      if (rounds) await (await import("../../runtimes/executor/bamboo/warm")).warmUp(session, rounds, signal);
    },
    async afterTurn(session, outcome, signal) {
      const { plan } = session.use(hostedTurn);
      if (plan) return (await finish()).finishTurn(session, plan, outcome, signal);
    },
  },
];
