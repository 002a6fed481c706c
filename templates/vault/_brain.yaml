# How feedback becomes rules. Edit freely, and check with `bf brain doctor`.
schema_version: 1

dream:
  # How far one sign must lead the other on a topic to make a rule, or to overturn one.
  candidate_threshold: 3
  # A new rule retires unless it is applied within this many days.
  unconfirmed_window_days: 14
  # Signals older than this no longer count.
  contradiction_window_days: 14

retire:
  # A confirmed rule retires after this many days without evidence.
  stale_evidence_days: 90

confidence:
  # A rule applied more often than this, and violated as often, goes into quarantine.
  low_max_applied: 2
  medium_min: 0.40
  high_min: 0.75

snapshots:
  retention_count: 10

notes:
  # For Open Second Brain: the folders of your own notes. bf searches all notes in any case.
  read_paths: []
