<?php
/** Describes a message of Symfony's Mime component or of Swift Mailer, for XdbgEffects::read. */
final class XdbgMail
{
    public static function message(array $arguments): array
    {
        $headers = self::property(self::property($arguments[1], 'headers'), 'headers') ?? [];
        $recipients = [];
        foreach (['to', 'cc', 'bcc'] as $name) {
            $header = $headers[$name][0] ?? null;
            foreach (self::property($header, 'addresses') ?? [] as $address) {
                $recipients[] = self::property($address, 'address');
            }
            array_push($recipients, ...array_keys(self::property($header, 'mailboxes') ?? []));
        }
        return [
            'kind' => 'mail',
            'text' => XdbgEffects::text(implode(', ', $recipients)),
            'subject' => XdbgEffects::text(self::property($headers['subject'][0] ?? null, 'value')),
        ];
    }

    /** A subclass may have overridden the getter, so the private property is read. */
    private static function property($object, string $name)
    {
        foreach (is_object($object) ? get_mangled_object_vars($object) : [] as $key => $value) {
            if (strrchr($key, "\0") === "\0$name") {
                return $value;
            }
        }
        return null;
    }
}
