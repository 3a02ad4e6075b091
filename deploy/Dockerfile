FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir /src && rm -rf /src && useradd --create-home qa

USER qa
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["qa"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
