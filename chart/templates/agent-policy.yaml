{{- if .Values.extendedResources }}
{{- $me := list . "agent" }}
{{- $account := printf "%s-agent" (include "allot.name" .) }}
# RBAC can only give all agents the status of all Nodes, labels and conditions included. This narrows that.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes, nodes/status], operations: [UPDATE]}
  matchConditions:
    - name: agent
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $account }}'
  variables:
    - name: record
      expression: "'allot.dev/extended-resources'"
    - name: changedMetadata
      expression: >-
        [dyn(object.metadata), dyn(oldObject.metadata)].exists(side, side.exists(key,
          !(key in ['annotations', 'managedFields', 'resourceVersion']) &&
          dyn(object.metadata)[?key] != dyn(oldObject.metadata)[?key]))
    - name: changedStatus
      expression: >-
        [dyn(object.status), dyn(oldObject.status)].exists(side, side.exists(key,
          key != 'capacity' && dyn(object.status)[?key] != dyn(oldObject.status)[?key]))
    - {name: notes, expression: "object.metadata.?annotations.orValue({})"}
    - {name: oldNotes, expression: "oldObject.metadata.?annotations.orValue({})"}
    - {name: capacity, expression: "dyn(object.status).?capacity.orValue({})"}
    - {name: oldCapacity, expression: "dyn(oldObject.status).?capacity.orValue({})"}
    - {name: owned, expression: "variables.notes[?variables.record].orValue('')"}
    - {name: oldOwned, expression: "variables.oldNotes[?variables.record].orValue('')"}
  validations:
    - message: an agent may change only the Node that it runs on
      reason: Forbidden
      expression: >-
        request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [object.metadata.name]
    - message: an agent may change only its Node's capacity, and its own annotation
      reason: Forbidden
      expression: >-
        !variables.changedMetadata && !variables.changedStatus && object.?spec == oldObject.?spec &&
        [variables.notes, variables.oldNotes].all(side, side.all(key,
          key == variables.record || variables.notes[?key] == variables.oldNotes[?key]))
    - message: an agent may change only the extended resources that it added itself
      reason: Forbidden
      expression: >-
        variables.oldCapacity.all(name, variables.oldOwned.contains('"' + name + '":') ||
          (variables.capacity[?name] == variables.oldCapacity[?name] && !variables.owned.contains('"' + name + '":'))) &&
        [variables.capacity, variables.oldCapacity].all(side, side.all(name,
          variables.capacity[?name] == variables.oldCapacity[?name] ||
          (name.contains('/') && !name.contains('kubernetes.io/') &&
            (variables.owned + variables.oldOwned).contains('"' + name + '":'))))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "allot.clusterMeta" $me | nindent 2 }}
spec:
  policyName: {{ $account }}
  validationActions: [Deny]
{{- end }}
