# Two images: --target api and --target worker. Build from the repository's root.

FROM node:20-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm run build

FROM node:20-bookworm-slim AS base
# The API hands repositories to remote workers, and lists versions for them.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
 && rm -rf /var/lib/apt/lists/*
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba
COPY --from=build /source/package.json /opt/cubisect/
COPY --from=build /source/dist /opt/cubisect/dist
RUN chmod +x /opt/cubisect/dist/lib/cubisect.js \
 && ln -s /opt/cubisect/dist/lib/cubisect.js /usr/local/bin/cubisect \
 && install -d -o node -g node /var/lib/cubisect
ENV CUBISECT_HOME=/var/lib/cubisect
ENTRYPOINT ["cubisect"]

FROM base AS api
USER node
EXPOSE 8080
CMD ["serve", "--no-worker", "--host", "0.0.0.0", "--port", "8080"]

FROM base AS worker
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap g++ gfortran make python3 zstd \
 && rm -rf /var/lib/apt/lists/*
# The probe takes the newest CUPTI that the host's driver can run.
RUN for major in 12 13; do \
      micromamba create --yes --skip-run-link-scripts --override-channels --channel conda-forge \
        --prefix "/usr/local/cuda-$major" "cuda-cupti=$major" || exit; \
    done \
 && micromamba clean --all --yes
USER node
CMD ["worker"]
