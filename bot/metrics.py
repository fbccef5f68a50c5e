"""What `/metrics` reports."""

from prometheus_client import Counter, Histogram

ACK_SECONDS = Histogram("gatepost_ack_seconds", "Time to acknowledge a request from Slack")
JOB_SECONDS = Histogram("gatepost_job_seconds", "Time to run a job", ["job"])
JOB_FAILURES = Counter("gatepost_job_failures", "Attempts at a job that raised an error", ["job"])
SLACK_RETRIES = Counter("gatepost_slack_retries", "Slack calls that were limited or failed", ["method"])
REPORTS = Counter("gatepost_reports", "Triage results", ["outcome", "engine"])
TOKENS = Counter("gatepost_triage_tokens", "Model tokens spent on triage", ["stage"])
