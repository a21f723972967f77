# Prometheus rules for the metrics of jobsum serve. Every alert has job_id and user, to route it by.
groups:
  - name: jobmon
    rules:
      - alert: JobStalled
        expr: jobmon_job_stalled == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Job {{ $labels.job_id }} of {{ $labels.user }} makes no progress on any node"

      # A job that was killed is silent on every node, and needs no alert.
      - alert: JobLostNode
        expr: jobmon_job_nodes{state="silent"} > 0 and ignoring (state) jobmon_job_nodes{state="running"} > 0
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "Job {{ $labels.job_id }} of {{ $labels.user }} has lost {{ $value }} of its nodes"

      # A GPU whose scope is "node" may be another job's.
      - alert: JobIdleGPU
        expr: jobmon_gpu_busy_ratio < 0.05 and ignoring (model, parent_uuid, scope) jobmon_gpu_info{scope="job"}
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "Job {{ $labels.job_id }} of {{ $labels.user }} has left GPU {{ $labels.index }} of {{ $labels.hostname }} idle for 30 minutes"

      # Over 90% of the limit; or over 70%, and on course to reach it in half an hour.
      # Memory that rose at the job's start and then levelled off is on no such course in the last five minutes.
      - alert: JobMemoryRunningOut
        expr: >-
          jobmon_node_memory_working_bytes / jobmon_node_memory_limit_bytes > 0.9
          or jobmon_node_memory_working_bytes / jobmon_node_memory_limit_bytes > 0.7
          and predict_linear(jobmon_node_memory_working_bytes[5m], 1800) > jobmon_node_memory_limit_bytes
        for: 6m
        labels:
          severity: warning
        annotations:
          summary: "Job {{ $labels.job_id }} of {{ $labels.user }} is about to run out of memory on {{ $labels.hostname }}, at {{ $value | humanizePercentage }} of its limit"
