"""The statistics of a checkpoint audit. docs/audits/audit-methods.md gives each method."""
