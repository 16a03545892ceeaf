// The search runs in a Worker, which browsers refuse to a page that was opened as a file. There a
// hidden frame stands in for it.
if (location.protocol === "file:") {
  window.Worker = class {
    constructor(url) {
      this.frame = document.createElement("iframe");
      this.frame.style.display = "none";
      this.frame.srcdoc = `<script src="${url}"></script>`;
      this.scope = new Promise((resolve) => {
        this.frame.onload = () => {
          const scope = this.frame.contentWindow;
          scope.postMessage = (data) => this.onmessage?.({ data: structuredClone(data) });
          resolve(scope);
        };
      });
      document.body.append(this.frame);
    }

    async postMessage(data) {
      (await this.scope).onmessage({ data: structuredClone(data) });
    }

    terminate() {
      this.frame.remove();
    }
  };
}
