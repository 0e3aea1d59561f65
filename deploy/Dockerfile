# Run `make image`. The context is bin/, whose programs are static and need no base.
ARG BASE=scratch
FROM ${BASE}
COPY tutti tutti-agent tutti-orchestrator tutti-parser tutti-processor tutti-resolver tools/nats-server /usr/local/bin/
ENV PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
USER 65532:65532
EXPOSE 7440 7480
ENTRYPOINT ["tutti"]
