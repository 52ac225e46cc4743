# conda-forge has a CPU-only PyTorch for x86-64 and Arm; pip's default brings gigabytes of CUDA.
FROM mambaorg/micromamba:2.3.2-debian12-slim

RUN micromamba install --yes --name base --channel conda-forge python=3.11 pip git pytorch-cpu=2.13.0 \
    && micromamba clean --all --yes
ENV PATH=/opt/conda/bin:$PATH

WORKDIR /tmp/prcite
COPY --chown=$MAMBA_USER pyproject.toml constraints.txt README.md ./
COPY --chown=$MAMBA_USER index index
COPY --chown=$MAMBA_USER bot bot
RUN pip install --no-cache-dir --constraint constraints.txt ".[mcp]"

USER 0
RUN install --directory --owner "$MAMBA_USER" /data /dumps
# The base image's own user, by number so that an orchestrator can tell that it is not root.
USER 57439

# The index, the models and the classifier all outlast the container.
ENV PRCITE_DATA=/data/index PRCITE_CACHE=/data/cache HF_HOME=/data/models
VOLUME /data
WORKDIR /data

# The first start downloads and exports the models. To reach /metrics from outside, set the host to 0.0.0.0.
ENV PRCITE_HTTP=127.0.0.1:8080
HEALTHCHECK --start-period=10m --interval=30s --timeout=10s CMD ["python", "-c", \
    "import http.client, os; port = os.environ['PRCITE_HTTP'].rpartition(':')[2]; c = http.client.HTTPConnection('127.0.0.1', int(port)); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

ENTRYPOINT ["prcite"]
CMD ["serve", "--dumps", "/dumps"]
