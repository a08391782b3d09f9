FROM python:3.11-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[server,cluster]" \
    && useradd --create-home qtod \
    && install -d -m 700 -o qtod -g qtod /data /cache

USER qtod
# /data holds what cannot be built again; /cache holds the model, which the first start fetches, and the indexes.
ENV QTOD_DATA=/data QTOD_CACHE=/cache/qtod HF_HOME=/cache/huggingface
VOLUME ["/data", "/cache"]
WORKDIR /tables
EXPOSE 8000
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health', timeout=10)"]
ENTRYPOINT ["qtod", "serve", "--host", "0.0.0.0"]
CMD ["/source/src/qtod/examples/bikes.csv"]
