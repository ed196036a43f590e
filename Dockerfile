FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /callflow ./cmd/callflow

FROM alpine:3.22
RUN adduser -D -h /data callflow
COPY --from=build /callflow /usr/local/bin/callflow
USER callflow
# The default SQLite file and its key are made in the working directory.
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["callflow"]
CMD ["serve", "--flows", "/flows", "--listen", "0.0.0.0:8080"]
