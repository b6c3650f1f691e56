# Each stores something otherwise than 0.17.0, and reads its own items well. See candidates.yaml for the form.

- name: audit-key-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: SK_AUDIT = "#EVENT#"
- name: usage-key-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: SK_USAGE = "#USED#"
- name: resource-registry-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: SK_RESOURCES = "#RESOURCE_NAMES"
- name: provisioner-state-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: SK_PROVISIONER = "#MANAGED"
- name: namespace-id-key-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: SK_NSID_PREFIX = "#NAMESPACE_ID#"
- name: operation-key-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: SK_OPERATION_PREFIX = "#ONCE#"
- name: children-index-key-changed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: PARENT_PREFIX = "OWNER#"
- name: consumed-counter-renamed
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: BUCKET_FIELD_TC = "used"
- name: operation-ttl-shortened
  caught_by: storage/same-as-baseline
  module: zae_limiter/schema.py
  lines: OPERATION_RECORD_TTL_SECONDS = 3_600
- name: added-attribute-reads-as-a-limit
  caught_by: storage/same-as-baseline
  module: zae_limiter/repository.py
  lines: |
    _serialize = Repository._serialize_composite_limits
    def _with_total(self, limits, item):
        item.update({f"l_all_{field}": {"N": "60"} for field in ("cp", "ra", "rp")})
        return _serialize(self, limits, item)
    Repository._serialize_composite_limits = _with_total
    _read = Repository._deserialize_composite_limits
    def _without_total(self, item):
        return _read(self, {name: own for name, own in item.items() if not name.startswith("l_all_")})
    Repository._deserialize_composite_limits = _without_total
- name: entity-config-key-lowercased
  caught_by: storage/extremes
  module: zae_limiter/schema.py
  replace:
    - ["return f\"{SK_CONFIG}#{resource}\"", "return f\"{SK_CONFIG}#{resource.lower()}\""]
- name: schedule-scale-keeps-fraction
  caught_by: storage/extremes
  module: zae_limiter/schedule.py
  replace:
    - ["f\"s{max(1, round(entry.scale * 1000))}\"", "\"s\" + f\"{max(1, entry.scale * 1000):.3f}\".rstrip(\"0\").rstrip(\".\")"]
    - ["int(tokens[\"s\"]) / 1000", "float(tokens[\"s\"]) / 1000"]
- name: long-idempotency-keys-hashed
  caught_by: storage/extremes
  module: zae_limiter/schema.py
  replace:
    - ["import random\n", "import hashlib\nimport random\n"]
    - ["    return f\"{SK_OPERATION_PREFIX}{operation_id}\"", "    if len(operation_id) > 32:\n        operation_id = hashlib.sha256(operation_id.encode()).hexdigest()[:32]\n    return f\"{SK_OPERATION_PREFIX}{operation_id}\""]
- name: archive-partitions-unpadded
  caught_by: aws/audit-archive
  module: zae_limiter_aggregator/archiver.py
  replace:
    - ["month={dt.month:02d}/day={dt.day:02d}", "month={dt.month}/day={dt.day}"]
- name: legacy-cascade-pending-unread
  caught_by: surface/unfinished-apply
  module: zae_limiter_provisioner/handler.py
  replace:
    - ["for entry in item.get(\"cascade_pending\", {}).get(\"L\", [])", "for entry in item.get(\"pending\", {}).get(\"L\", [])"]
- name: set-parent-needs-stored-generation
  caught_by: behaviour/older-items
  module: zae_limiter/repository.py
  replace:
    - ["        values: dict[str, Any] = {\":zero\": {\"N\": \"0\"}, \":one\": {\"N\": \"1\"}}", "        values: dict[str, Any] = {\":one\": {\"N\": \"1\"}}"]
    - ["        bump = \"#pg = if_not_exists(#pg, :zero) + :one\"", "        bump = \"#pg = #pg + :one\""]
- name: stack-version-tags-renamed
  caught_by: surface/builder
  module: zae_limiter/infra/stack_manager.py
  replace:
    - ["LAMBDA_VERSION_TAG_KEY = f\"{VERSION_TAG_PREFIX}lambda-version\"", "LAMBDA_VERSION_TAG_KEY = f\"{VERSION_TAG_PREFIX}lambda_version\""]
