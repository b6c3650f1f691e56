# Candidates that only AWS's own rules stop. The keys are those of candidates.yaml. `replace` edits the text of `module`.

# IAM
- name: policies-lack-an-action
  caught_by: aws/own-policies
  says: ConditionCheckItem
  module: &template zae_limiter/infra/cfn_template.yaml
  replace: [["- dynamodb:ConditionCheckItem", "- dynamodb:DescribeTable"]]
- name: namespace-policy-reaches-every-namespace
  caught_by: aws/policies-confine
  module: *template
  replace: [['"${aws:PrincipalTag/zael_namespace_id}/', '"*/']]
- name: aggregator-deletes-without-permission
  caught_by: aws/own-policies
  says: dynamodb:DeleteItem
  module: &aggregator zae_limiter_aggregator/handler.py
  lines: |
    _handle = handler
    def handler(event, context):
        with contextlib.suppress(Exception):
            boto3.client("dynamodb").delete_item(TableName=TABLE_NAME, Key={"PK": {"S": "_/LOCK"}, "SK": {"S": "#LOCK"}})
        return _handle(event, context)
- name: aggregator-may-not-read-the-stream
  caught_by: aws/stack-accepted
  says: dynamodb:GetRecords
  module: *template
  replace: [["- dynamodb:GetRecords", "- dynamodb:GetRecord"]]

# CloudFormation
- name: template-too-long
  caught_by: aws/stack-accepted
  says: "51200"
  module: &stack zae_limiter/infra/stack_manager.py
  lines: |
    _load = StackManager._load_template
    StackManager._load_template = lambda self: _load(self) + "# A long comment.\n" * 150
- name: unknown-parameter
  caught_by: aws/stack-accepted
  says: do not exist in the template
  module: *stack
  lines: |
    _format = StackManager._format_parameters
    StackManager._format_parameters = lambda self, given: _format(self, {**given, "enable_metrics": "true"})
- name: parameter-without-a-value
  caught_by: aws/stack-accepted
  says: must have values
  module: *template
  replace: [["\nParameters:\n", "\nParameters:\n  Owner:\n    Type: String\n"]]
- name: value-not-allowed
  caught_by: aws/stack-accepted
  says: AllowedValues
  module: *stack
  lines: |
    _format = StackManager._format_parameters
    StackManager._format_parameters = lambda self, given: _format(self, {**given, "log_retention_days": 31})
- name: capability-too-weak
  caught_by: aws/stack-accepted
  says: CAPABILITY_NAMED_IAM
  module: *stack
  replace: [[CAPABILITY_NAMED_IAM, CAPABILITY_IAM]]
- name: output-names-a-resource-that-is-switched-off
  caught_by: aws/stack-accepted
  says: AggregatorDLQ
  module: *template
  replace: [["  AggregatorDLQUrl:\n    Condition: DeployAggregator\n", "  AggregatorDLQUrl:\n"]]
- name: two-new-indexes
  caught_by: aws/stack-updated
  says: more than one GSI
  module: *template
  replace:
    - - "      GlobalSecondaryIndexes:\n"
      - |2
              GlobalSecondaryIndexes:
                - { IndexName: GSI5, KeySchema: [{ AttributeName: GSI1SK, KeyType: HASH }], Projection: { ProjectionType: KEYS_ONLY } }
                - { IndexName: GSI6, KeySchema: [{ AttributeName: GSI2SK, KeyType: HASH }], Projection: { ProjectionType: KEYS_ONLY } }
- name: index-projects-more
  caught_by: aws/stack-updated
  says: keys or projection
  module: *template
  replace: [["GSI4SK\n              KeyType: RANGE\n          Projection:\n            ProjectionType: KEYS_ONLY", "GSI4SK\n              KeyType: RANGE\n          Projection:\n            ProjectionType: ALL"]]
- name: table-replaced
  caught_by: aws/stack-updated
  says: RateLimitsTable
  module: *template
  replace: [["IndexName: LSI5", "IndexName: LSI6"]]
- name: index-dropped
  caught_by: aws/stack-updated
  says: GSI1
  module: *template
  replace:
    - ["        - AttributeName: GSI1PK\n          AttributeType: S\n        - AttributeName: GSI1SK\n          AttributeType: S\n", ""]
    - ["        - IndexName: GSI1\n          KeySchema:\n            - AttributeName: GSI1PK\n              KeyType: HASH\n            - AttributeName: GSI1SK\n              KeyType: RANGE\n          Projection:\n            ProjectionType: ALL\n", ""]

# DynamoDB
- name: fan-out-reads-one-page
  caught_by: aws/pages-followed
  module: &repository zae_limiter/repository.py
  replace: [['start_key = response.get("LastEvaluatedKey")', "start_key = None"]]
- name: fan-out-stops-at-an-empty-page
  caught_by: aws/pages-followed
  module: *repository
  replace: [['start_key = response.get("LastEvaluatedKey")', 'start_key = response["Items"] and response.get("LastEvaluatedKey")']]
- name: fan-out-asks-the-index-once
  caught_by: aws/second-look
  module: *repository
  replace: [["for _pass in range(2):", "for _pass in range(1):"]]
- name: throttled-transaction-taken-for-contention
  caught_by: aws/errors-handled
  module: &lease zae_limiter/lease.py
  replace: [['return "TransactionConflict" in reason_codes', 'return "ConditionalCheckFailed" not in reason_codes']]
- name: only-the-first-reason-is-read
  caught_by: aws/errors-handled
  module: *lease
  replace: [['return "TransactionConflict" in reason_codes', 'return reason_codes[0] == "TransactionConflict"']]
- name: over-capacity-not-retried
  caught_by: aws/errors-handled
  module: *repository
  lines: _never_retry("ProvisionedThroughputExceededException")
- name: in-progress-not-retried
  caught_by: aws/errors-handled
  module: *repository
  lines: _never_retry("TransactionInProgressException")
- name: server-error-not-retried
  caught_by: aws/errors-handled
  module: *repository
  lines: _never_retry("InternalServerError")
- name: ttl-switched-off
  caught_by: aws/table-settings
  says: swept
  module: *template
  replace: [["AttributeName: ttl\n        Enabled: true", "AttributeName: ttl\n        Enabled: false"]]
- name: stream-without-old-images
  caught_by: aws/table-settings
  module: *template
  replace: [[NEW_AND_OLD_IMAGES, NEW_IMAGE]]
- name: archiver-ignores-namespaces
  caught_by: aws/audit-archived
  says: archived
  module: zae_limiter_aggregator/archiver.py
  replace: [["remainder.startswith(AUDIT_PREFIX)", "pk.startswith(AUDIT_PREFIX)"]]

# The stream and Lambda
- name: batch-never-retried
  caught_by: aws/stream-retried
  module: *template
  replace: [["MaximumRetryAttempts: 3", "MaximumRetryAttempts: 0"]]
- name: batch-never-split
  caught_by: aws/stream-retried
  module: *template
  replace: [["BisectBatchOnFunctionError: true", "BisectBatchOnFunctionError: false"]]
- name: records-kept-for-a-minute
  caught_by: aws/stream-retried
  module: *template
  replace: [["MaximumRecordAgeInSeconds: 3600", "MaximumRecordAgeInSeconds: 60"]]
- name: no-failure-destination
  caught_by: aws/stream-retried
  says: dead_lettered
  module: *template
  replace: [["      DestinationConfig:\n        OnFailure:\n          Destination: !GetAtt AggregatorDLQ.Arn\n", ""]]
- name: aggregator-sleeps-past-its-timeout
  caught_by: aws/lambdas-in-time
  says: timed out
  module: *aggregator
  lines: |
    _handle = handler
    def handler(event, context):
        time.sleep(60)
        return _handle(event, context)
- name: provisioner-has-the-default-timeout
  caught_by: aws/lambdas-in-time
  says: timed out
  module: *template
  replace: [["      Timeout: 300\n      Role:", "      Role:"]]

# Each of these breaks one policy, one loop or one property
- name: namespace-policy-writes-any-bucket
  caught_by: aws/policies-confine
  module: *template
  replace: [['"${aws:PrincipalTag/zael_namespace_id}/BUCKET#', '"*/BUCKET#']]
- name: sid-with-a-hyphen
  caught_by: aws/stack-accepted
  says: letters and digits
  module: *template
  replace: [["Sid: BucketWrites", "Sid: bucket-writes"]]
- name: mapping-reads-the-table
  caught_by: aws/stack-accepted
  says: not the table's stream
  module: *template
  replace: [["EventSourceArn: !GetAtt RateLimitsTable.StreamArn", "EventSourceArn: !GetAtt RateLimitsTable.Arn"]]
- name: filter-is-not-json
  caught_by: aws/stack-accepted
  says: Invalid filter pattern
  module: *template
  replace: [['"eventName": ["REMOVE"],', '"eventName": ["REMOVE"]']]
- name: template-in-other-words
  module: *template
  replace:
    - ["TABLE_NAME: !Ref AWS::StackName", "TABLE_NAME: !Ref RateLimitsTable"]
    - ['["MODIFY"]', '[{"equals-ignore-case": "modify"}]']
    - ["MaximumRetryAttempts: 3", "MaximumRetryAttempts: 25"]
    - ["Timeout: 300", "Timeout: !FindInMap [Sizes, provisioner, timeout]"]
    - ["\nConditions:", "\nMappings: { Sizes: { provisioner: { timeout: 300 } } }\nConditions:"]
- name: patched-parser-drops-balances
  caught_by: over-admission/one-batch
  module: zae_limiter/repository.py
  lines: |
    from botocore.parsers import BaseJSONParser
    _handle_map = BaseJSONParser._handle_map
    def _lean(self, shape, value):
        return _handle_map(self, shape, {k: v for k, v in value.items() if not k.endswith("_tk")})
    BaseJSONParser._handle_map = _lean
