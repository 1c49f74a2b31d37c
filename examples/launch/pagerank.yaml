# PageRank on four pods of an indexed Job, for Kubernetes 1.31 or later. It needs an image that holds
# `understudy`, and a ReadWriteMany claim named `shared` with graph.txt on it.
#
#     kubectl apply -f pagerank.yaml
apiVersion: v1
kind: Service
metadata:
  name: pagerank
spec:
  # It gives pod 0 the name pagerank-0.pagerank.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    batch.kubernetes.io/job-name: pagerank
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pagerank
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A pod that dies is replaced, and the others run on. Its successor joins as a spare or, if it is
  # pod 0, resumes the run.
  backoffLimit: 20
  podFailurePolicy:
    rules:
      # Preemption costs nothing of that limit.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      - action: Ignore
        onExitCodes: {operator: In, values: [75]}
      # No retry cures bad input.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  # The root decides, whatever became of the nodes.
  successPolicy:
    rules: [{succeededIndexes: "0"}]
  template:
    spec:
      subdomain: pagerank
      restartPolicy: Never
      # More than --grace.
      terminationGracePeriodSeconds: 30
      containers:
        - name: understudy
          image: understudy
          command:
            - understudy
            - run
            - pagerank
            - /shared/graph.txt
            - -o
            - /shared/ranks.tsv
            - --nodes=4
            - --listen=pagerank-0.pagerank:7420
            - --join-timeout=10m
            - --run-dir=/shared/run
            - --scratch-dir=/scratch
          volumeMounts:
            - {name: shared, mountPath: /shared}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: shared
          persistentVolumeClaim: {claimName: shared}
        - name: scratch
          emptyDir: {}
