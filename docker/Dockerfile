# From the top of the checkout:
#   docker build -f docker/Dockerfile --target agent -t allot-agent:0.2.0 .
#   docker build -f docker/Dockerfile --target aggregator -t allot-aggregator:0.2.0 .
FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/install scripts/
RUN scripts/install build
COPY . .
ARG JOBS
RUN scripts/build && docker/rootfs agent /rootfs/agent && docker/rootfs aggregator /rootfs/aggregator

# Root, because a runtime gives CAP_SYSLOG to no other user. The chart drops every other capability.
FROM scratch AS agent
COPY --from=build /rootfs/agent /
USER 0:0
ENTRYPOINT ["/usr/bin/allot-agent"]

FROM scratch AS aggregator
COPY --from=build /rootfs/aggregator /
COPY --from=build --chown=65532:65532 /rootfs/aggregator/var/lib /var/lib
USER 65532:65532
ENV XDG_STATE_HOME=/var/lib
ENTRYPOINT ["/usr/bin/allot-aggregator"]
