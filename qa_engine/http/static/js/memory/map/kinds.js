// How the map tells its nodes apart: by a colour of map.css, and by the shape that the label has everywhere.

export const KINDS = {
  lesson: { title: "Lesson", label: "Lesson", size: 1.7 },
  task: { title: "Task", label: "Task", size: 1.15 },
  problem: { title: "Problem", label: "Problem", size: 1.15 },
  attempt: { title: "Attempt", label: "Attempt", size: 0.85 },
  failure: { title: "Failure", label: "Failure", size: 1 },
  passed: { title: "Outcome, passed", label: "Outcome", size: 0.95 },
  failed: { title: "Outcome, failed", label: "Outcome", size: 0.85, hollow: true },
  current: { title: "Memory, current", label: "Memory", size: 1.1 },
  superseded: { title: "Memory, superseded", label: "Memory", size: 1, hollow: true },
  work: { title: "Handoff, plan or episode", label: "Plan", size: 0.85 },
  subject: { title: "What they are about", label: "Person", size: 0.9 },
};

export function kindOf({ label, status }) {
  if (label === "Memory") return status === "superseded" ? status : "current";
  if (label === "Outcome") return status;
  if (["Handoff", "Plan", "Episode"].includes(label)) return "work";
  return ["Lesson", "Task", "Problem", "Attempt", "Failure"].includes(label) ? label.toLowerCase() : "subject";
}
