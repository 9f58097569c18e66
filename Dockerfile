FROM python:3.14-slim

ENV PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    MALLOC_ARENA_MAX=2 \
    HINDSIGHT_DATA_DIR=/data \
    XDG_CACHE_HOME=/data/cache

WORKDIR /src
COPY requirements.txt .
RUN pip install --only-binary :all: -r requirements.txt
COPY . .
RUN pip install --no-deps . \
    && useradd --uid 10001 --create-home hindsight \
    && install -d -o hindsight -m 700 /data

USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hindsight-admin"]
CMD ["start", "--host", "0.0.0.0"]
