# PageRank on four pods of an indexed Job, for Kubernetes 1.31 or later. The pods share only a bucket
# and a key, so they may run on spot nodes. Build the image with packaging/Containerfile.
#
#     understudy keygen cluster.key
#     kubectl create secret generic understudy-key --from-file=cluster.key
#     kubectl create secret generic bucket --from-env-file=aws.env    # AWS_ACCESS_KEY_ID=... and so on
#     kubectl apply -f pagerank.yaml
apiVersion: v1
kind: Service
metadata:
  name: pagerank
spec:
  # It gives pod 0 the name pagerank-0.pagerank. A later root puts its own address in the lease.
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
  # A pod on a dead node stays Terminating for ever, so its replacement must not wait for it. That
  # rules out a podFailurePolicy. The replacement joins the run, even if it is pod 0.
  podReplacementPolicy: TerminatingOrFailed
  backoffLimitPerIndex: 20
  maxFailedIndexes: 1
  # A pod exits with 0 only once the output is published, whichever pod is the root by then.
  successPolicy:
    rules: [{succeededCount: 1}]
  template:
    spec:
      subdomain: pagerank
      restartPolicy: Never
      # More than --grace.
      terminationGracePeriodSeconds: 30
      # By default, a pod stays on a dead node for five minutes.
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 10}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 10}
      containers:
        - name: understudy
          image: understudy
          args:
            - run
            - pagerank
            - s3://data/graph.txt
            - -o
            - s3://data/ranks.tsv
            - --report=s3://data/ranks.json
            - --run-dir=s3://data/runs/pagerank
            - --nodes=4
            - --listen=pagerank-0.pagerank:7420
            - --join-timeout=10m
            # Evicting the root's pod does not stop the others.
            - --on-sigterm=hand-over
            - --key=/key/cluster.key
            - --scratch-dir=/scratch
          envFrom:
            - secretRef: {name: bucket}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: key
          secret: {secretName: understudy-key}
        - name: scratch
          emptyDir: {}
