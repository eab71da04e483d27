# Build from the top of the clone: docker build -f docker/Dockerfile -t kbquality .
FROM python:3.14-slim

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY kbquality /source/kbquality
COPY cypher /source/cypher
RUN pip install --no-cache-dir -c /source/constraints.txt /source && rm -r /source

RUN useradd --create-home kbq && install -d -o kbq /store
USER kbq
ENV KBQ_STORE=/store
VOLUME /store
EXPOSE 8765
ENTRYPOINT ["kbq"]
CMD ["--help"]
