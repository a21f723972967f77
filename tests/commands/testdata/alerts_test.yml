# For promtool test rules. In each case job 1 has the problem, and the others only resemble it.
rule_files: [../../../packaging/monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'jobmon_job_stalled{job_id="1",user="ada"}', values: 1x40}
      - {series: 'jobmon_job_stalled{job_id="2",user="ada"}', values: 0x37 1x2}

      - {series: 'jobmon_job_nodes{job_id="1",user="ada",state="silent"}', values: 2x40}
      - {series: 'jobmon_job_nodes{job_id="1",user="ada",state="running"}', values: 6x40}
      - {series: 'jobmon_job_nodes{job_id="2",user="ada",state="silent"}', values: 8x40}
      - {series: 'jobmon_job_nodes{job_id="2",user="ada",state="running"}', values: 0x40}

      - {series: 'jobmon_gpu_busy_ratio{job_id="1",user="ada",hostname="n1",index="0"}', values: 0x40}
      - {series: 'jobmon_gpu_info{job_id="1",user="ada",hostname="n1",index="0",model="H100",scope="job"}', values: 1x40}
      - {series: 'jobmon_gpu_busy_ratio{job_id="2",user="ada",hostname="n1",index="1"}', values: 0x40}
      - {series: 'jobmon_gpu_info{job_id="2",user="ada",hostname="n1",index="1",model="H100",scope="node"}', values: 1x40}
      - {series: 'jobmon_gpu_busy_ratio{job_id="3",user="ada",hostname="n1",index="2"}', values: 0x19 0.9 0x19}
      - {series: 'jobmon_gpu_info{job_id="3",user="ada",hostname="n1",index="2",model="H100",scope="job"}', values: 1x40}

      - {series: 'jobmon_node_memory_working_bytes{job_id="1",user="ada",hostname="full"}', values: 95x40}
      - {series: 'jobmon_node_memory_limit_bytes{job_id="1",user="ada",hostname="full"}', values: 100x40}
      - {series: 'jobmon_node_memory_working_bytes{job_id="1",user="ada",hostname="leaking"}', values: 45+1x40}
      - {series: 'jobmon_node_memory_limit_bytes{job_id="1",user="ada",hostname="leaking"}', values: 100x40}
      - {series: 'jobmon_node_memory_working_bytes{job_id="2",user="ada",hostname="loaded"}', values: 10x32 80x7}
      - {series: 'jobmon_node_memory_limit_bytes{job_id="2",user="ada",hostname="loaded"}', values: 100x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: JobStalled
        exp_alerts:
          - exp_labels: {job_id: "1", user: ada, severity: warning}
            exp_annotations: {summary: Job 1 of ada makes no progress on any node}
      - eval_time: 40m
        alertname: JobLostNode
        exp_alerts:
          - exp_labels: {job_id: "1", user: ada, state: silent, severity: warning}
            exp_annotations: {summary: Job 1 of ada has lost 2 of its nodes}
      - eval_time: 40m
        alertname: JobIdleGPU
        exp_alerts:
          - exp_labels: {job_id: "1", user: ada, hostname: n1, index: "0", severity: info}
            exp_annotations: {summary: Job 1 of ada has left GPU 0 of n1 idle for 30 minutes}
      - eval_time: 40m
        alertname: JobMemoryRunningOut
        exp_alerts:
          - exp_labels: {job_id: "1", user: ada, hostname: full, severity: warning}
            exp_annotations: {summary: "Job 1 of ada is about to run out of memory on full, at 95% of its limit"}
          - exp_labels: {job_id: "1", user: ada, hostname: leaking, severity: warning}
            exp_annotations: {summary: "Job 1 of ada is about to run out of memory on leaking, at 85% of its limit"}
