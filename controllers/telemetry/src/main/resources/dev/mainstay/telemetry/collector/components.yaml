# The settings that every instance of a component starts from, for collector 0.165.0.
# docs/telemetry-collectors.md says what each was checked against.

file_log:
  start_at: end
  storage: file_storage
  include_file_name: false
  include_file_path: true
  # The memory limiter's refusal must pause reading, not lose lines.
  retry_on_failure: {enabled: true, max_elapsed_time: 0s}

kubelet_stats:
  auth_type: serviceAccount
  metric_groups: [node, pod, container, volume]

k8s_cluster:
  auth_type: serviceAccount
  node_conditions_to_report: [Ready, MemoryPressure, DiskPressure, PIDPressure, NetworkUnavailable]
  allocatable_types_to_report: [cpu, memory, ephemeral-storage]

k8s_events:
  auth_type: serviceAccount
  storage: file_storage

prometheus: {}

otlp:
  protocols:
    grpc: {endpoint: "0.0.0.0:4317"}
    http: {endpoint: "0.0.0.0:4318"}

memory_limiter:
  check_interval: 1s
  limit_percentage: 80
  spike_limit_percentage: 20

k8s_attributes:
  auth_type: serviceAccount
  # Filters read the database label, so no record may pass before the pods are known.
  wait_for_metadata: true
  wait_for_metadata_timeout: 25s
  pod_association:
    - sources: [{from: resource_attribute, name: k8s.pod.uid}]
    - sources: [{from: connection}]
  extract:
    metadata:
      - k8s.namespace.name
      - k8s.pod.name
      - k8s.pod.uid
      - k8s.node.name
      - k8s.deployment.name
      - k8s.statefulset.name
      - k8s.daemonset.name
      - k8s.job.name
    labels:
      - {from: pod, key: mainstay.dev/cluster, tag_name: mainstay.cluster}
      - {from: pod, key: mainstay.dev/role, tag_name: mainstay.role}

filter:
  error_mode: propagate

cumulative_to_delta: {}

# Both otlp_http and otlp_grpc.
exporters:
  timeout: 30s
  retry_on_failure: {enabled: true, max_elapsed_time: 0s}
  sending_queue:
    enabled: true
    storage: file_storage
    sizer: bytes
    queue_size: 104857600
    # Batching behind the queue, unlike the batch processor, holds nothing that a crash would lose.
    # Sizes are those of protobuf; 2 MiB leaves room for JSON under Parseable's 10 MiB.
    batch: {sizer: bytes, min_size: 262144, max_size: 2097152, flush_timeout: 200ms}

basicauth:
  client_auth:
    username: ${env:BACKEND_USERNAME}
    password: ${env:BACKEND_PASSWORD}

file_storage:
  directory: /var/lib/otelcol
  compaction: {directory: /var/lib/otelcol, on_rebound: true, cleanup_on_start: true}

health_check:
  endpoint: 0.0.0.0:13133

transform:
  error_mode: ignore
