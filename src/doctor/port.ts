import { sleep } from "../deadline.ts";
import { addressAsSubject, listenAddressOf, socketPathOf } from "../host/address.ts";
import { describeHolder, findHolder, type PortHolder } from "../host/port-holder.ts";
import { DebugPort } from "../host/port.ts";
import type { Service } from "../project/detect/engine.ts";
import { readOrEmpty } from "../project/detect/markers.ts";
import { joinWords } from "../project/detect/presets.ts";
import type { Project, Settings } from "../project/workspace.ts";
import { failed, type Finding, ok, type Step, warning } from "./finding.ts";
import { Remedy } from "./remedy.ts";

/** An xdbg, this one included, lets go of the port within this time of a pause or an outcome. */
const LETTING_GO_MS = 150;
const CONSEQUENCE = "Commands work regardless; requests and listen do not.";

export type PortState =
  /** `ours`: this very process listens, for a run or a background listen. */
  | { readonly kind: "free" | "ours" }
  | { readonly kind: "held"; readonly holder: PortHolder | undefined };

export async function readPortState(
  { container }: Project,
  settings: Settings,
): Promise<PortState> {
  const address = listenAddressOf(settings, container);
  const isFree = async (): Promise<boolean> => {
    const trial = new DebugPort({ ...address, onConnection: (conn) => conn.close() });
    const isBound = await trial.tryBind();
    await trial.release();
    return isBound;
  };
  if (await isFree()) return { kind: "free" };
  await sleep(LETTING_GO_MS);
  if (await isFree()) return { kind: "free" };
  const holder = await findHolder(address);
  return holder?.pid === Deno.pid ? { kind: "ours" } : { kind: "held", holder };
}

export function checkPort(
  state: PortState,
  project: Project,
  { dbgHost, dbgPort }: Settings,
): Finding {
  const subject = addressAsSubject({ host: dbgHost, port: dbgPort });
  const publishes = ({ ports }: Service): boolean =>
    ports.some(({ published }) => {
      const [first = 0, last = first] = published.split("-").map(Number);
      return first <= dbgPort && dbgPort <= last;
    });
  const services = project.compose?.services ?? (project.service ? [project.service] : []);
  const running = services.find((service) => service.container && publishes(service));
  const publisher = running ?? project.compose?.declared.find(publishes);
  if (publisher && !socketPathOf(dbgHost)) {
    return (running ? failed : warning)(
      "port",
      `${publisher.name} publishes port ${dbgPort}, which ${running ? "takes" : "would take"} it ` +
        `from xdbg. Xdebug dials out, so it needs no published port. ${CONSEQUENCE}`,
      ...unpublish(publisher, project, dbgPort),
    );
  }
  if (state.kind !== "held") {
    const doing = state.kind === "ours" ? "is in use by this xdbg" : "is free";
    return ok("port", `${subject} ${doing}`);
  }
  const isEngine = /docker|rootless|conmon|gvproxy|vpnkit/i.test(state.holder?.name ?? "");
  return failed(
    "port",
    `${subject} is held by ${describeHolder(state.holder)}. ${CONSEQUENCE}`,
    isEngine
      ? {
        text: "Find the container that publishes it, and remove that entry of its ports",
        command: `${project.runtime ?? "docker"} ps --filter publish=${dbgPort}`,
      }
      : {
        text: "Have it stop listening for debug connections: an IDE has a switch for that, and " +
          "another xdbg lets go on detach",
      },
  );
}

function unpublish(service: Service, project: Project, port: number): Step[] {
  const { compose } = project;
  if (!compose) return [{ text: `Recreate the container without -p ${port}:${port}` }];
  const entry = new RegExp(`^- *["']?([\\d.]+:)?${port}:\\d+(/tcp)?["']?( +#.*)?$`);
  const edits = compose.files.flatMap((path): Step[] => {
    const remove = readOrEmpty(path).split(/\s*\n\s*/).filter((line) => entry.test(line));
    const file = new Remedy(project).show(path);
    const text = `Edit ${file} (drop "ports:" too if nothing is left under it)`;
    return remove.length > 0 ? [{ text, file, remove }] : [];
  });
  return [
    ...edits.length > 0 ? edits : [{ text: `Remove ${port} from the ports of ${service.name}` }],
    { text: "Recreate it", command: joinWords([...compose.command, "up", "-d", service.name]) },
  ];
}
