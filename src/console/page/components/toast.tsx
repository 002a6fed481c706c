import { X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { sentence } from "../../sentences.ts";
import { connection } from "../data/connection.ts";
import { sharedValue } from "../data/shared-value.ts";

const SHOWN_FOR = 5000;

const shown = sharedValue<{ text: string; isFault: boolean } | undefined>(undefined);

/** Says what an action did, to the eye and to a screen reader. */
export const announce = (text: string) => shown.set({ text, isFault: false });

/** Stays until it is dismissed, or the connection comes or goes. */
export const announceFault = (message: string) => shown.set({ text: sentence(message), isFault: true });

export function Toast() {
  const toast = shown.use();
  const isConnected = connection.use() === "connected";
  const dismiss = () => shown.set(undefined);
  useEffect(dismiss, [isConnected]);
  useEffect(() => {
    if (!toast || toast.isFault) return;
    const timer = setTimeout(dismiss, SHOWN_FOR);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <div class="toasts" role="status">
      {toast && (
        <div class={toast.isFault ? "toast bad" : "toast"}>
          <span>{toast.text}</span>
          <button type="button" class="icon" aria-label="Dismiss" onClick={dismiss}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
