"""Job titles, places, and the patterns that documents, tickets and chat threads are titled by."""

JOBS = (
    "Software Engineer",
    "Senior Software Engineer",
    "Site Reliability Engineer",
    "Data Scientist",
    "Staff Engineer",
    "Product Manager",
    "Product Designer",
    "Technical Writer",
)
LOCATIONS = ("London", "Toronto", "Berlin", "Lisbon", "Singapore", "Nairobi", "Austin")

DOCUMENTS = {
    "{project} {topic} design": "design",
    "Scaling {topic} in {project}": "design",
    "{project} {topic} runbook": "runbook",
    "Recovering {topic} in {project}": "runbook",
    "{project} {topic} outage postmortem": "postmortem",
    "Lessons from the {project} {topic} incident": "postmortem",
    "{project} {topic} handbook": "guide",
    "Introduction to {topic} in {project}": "guide",
}
TICKETS = (
    "Fix flaky {topic} tests in {project}",
    "Add {topic} metrics to {project}",
    "Reduce noisy {topic} alerts in {project}",
    "Investigate {topic} timeouts in {project}",
    "Remove legacy {topic} code from {project}",
    "Upgrade the {topic} libraries in {project}",
    "Stop the {topic} memory leak in {project}",
    "Validate {topic} settings when {project} starts",
    "Retry failed {topic} requests in {project}",
    "Clarify {topic} error messages in {project}",
    "Load-test {topic} in {project}",
    "Cut the cost of {topic} in {project}",
)
THREADS = (
    "Rollout of {topic} changes in {project}",
    "Odd {topic} numbers in {project}",
    "Customer feedback on {project} {topic}",
    "Next steps for {topic} in {project}",
    "Trade-offs in {project} {topic}",
    "Weekly sync on {project} {topic}",
)
